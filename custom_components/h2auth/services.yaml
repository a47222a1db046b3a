approve: &visit
  fields:
    visit_id: &visit_id
      required: true
      example: "{{ trigger.visit_id }}"
      selector:
        text:
decline: *visit
confirm_open: &confirmation
  fields:
    visit_id: *visit_id
    sensed:
      default: true
      selector:
        boolean:
confirm_closed: *confirmation
report_box_fault: *visit
cancel_delivery:
  fields:
    delivery_id:
      required: true
      example: "{{ trigger.delivery_id }}"
      selector:
        text:
test_box:
  fields:
    device_id:
      required: true
      selector:
        device:
          filter:
            - integration: h2auth
