.door: &door
  fields:
    device_id:
      required: true
      selector:
        device:
          filter:
            - integration: h2auth

approaching: *door
open_box: *door
close_box: *door
finished: *door
