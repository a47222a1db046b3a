approve: &visit
  fields:
    visit_id:
      required: true
      example: "{{ trigger.visit_id }}"
      selector:
        text:
decline: *visit
confirm_open: *visit
confirm_closed: *visit
report_box_fault: *visit
cancel_delivery:
  fields:
    delivery_id:
      required: true
      example: "{{ trigger.delivery_id }}"
      selector:
        text:
