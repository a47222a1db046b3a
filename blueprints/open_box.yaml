blueprint:
  name: "H2Auth: open the box for a verified drone"
  description: >-
    Opens your drop box once the drone and the door have verified each other, and closes it when
    the parcel is in. The drone lowers its parcel only after the box reports that it is open.
  domain: automation
  homeassistant:
    min_version: 2026.11.0
  input:
    door:
      name: Door
      description: The H2Auth door that listens for the drone.
      selector:
        device:
          filter:
            - integration: h2auth
    box:
      name: Box
      description: A lock, a cover, or a switch that is on while the box is open.
      selector:
        entity:
          filter:
            - domain: [lock, cover, switch]
    travel_time:
      name: Time to open or close
      description: A box that takes longer is reported as faulty, and the drone keeps its parcel.
      default: 20
      selector:
        number:
          min: 1
          max: 25
          unit_of_measurement: s

# Runs keep their order, so that a close always follows its open. None waits for the drone.
mode: queued

triggers:
  - trigger: h2auth.open_box
    id: open
    options:
      device_id: !input door
  - trigger: h2auth.close_box
    id: close
    options:
      device_id: !input door

variables:
  box: !input box
  moves:
    lock:
      open: { action: lock.unlock, done: [unlocked, open] }
      close: { action: lock.lock, done: [locked] }
    cover:
      open: { action: cover.open_cover, done: [open] }
      close: { action: cover.close_cover, done: [closed] }
    switch:
      open: { action: switch.turn_on, done: ["on"] }
      close: { action: switch.turn_off, done: ["off"] }

actions:
  # "Run actions" skips an automation's triggers and conditions, but not this step.
  - alias: Only for the door's own triggers
    condition: trigger
    id: [open, close]
  - variables:
      move: "{{ moves[box.split('.')[0]][trigger.id] }}"
  - alias: Move the box
    action: "{{ move.action }}"
    target:
      entity_id: !input box
    continue_on_error: true
  - alias: Wait for the box to report it
    wait_template: "{{ is_state(box, move.done) }}"
    timeout:
      seconds: !input travel_time
  - alias: Tell the door
    action: >-
      {% if not wait.completed %} h2auth.report_box_fault
      {% elif trigger.id == 'open' %} h2auth.confirm_open
      {% else %} h2auth.confirm_closed
      {% endif %}
    data:
      visit_id: "{{ trigger.visit_id }}"
