.doors: &doors
  target: &target
    entity:
      integration: h2auth

approaching:
  target: *target
  fields:
    ask_first:
      default: false
      selector:
        boolean:
open_box: *doors
close_box: *doors
finished: *doors
unannounced_drone: *doors
