blueprint:
  name: "H2Auth: open the box"
  description: >-
    Opens your drop box once the drone and the door have verified each other, and closes it when
    the parcel is in. The drone lowers its parcel only after the box is open. A box that does not
    close raises an alert, and is tried again every 30 seconds.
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
      description: Its lock, its powered lid (a cover), a switch that opens it, or a latch's button.
      selector:
        entity:
          filter:
            - domain: [lock, cover, switch, button]
    lid_sensor:
      name: Lid sensor (optional)
      description: >-
        On while the lid is open. The drone then waits for the lid itself, and a lock is locked
        only once the lid is shut. A switch or button without one is shown as unconfirmed.
      default: ""
      selector:
        entity:
          filter:
            - domain: binary_sensor
    more:
      name: More settings
      icon: mdi:cog
      collapsed: true
      input:
        pulse:
          name: The switch is a pulse latch
          description: Turn the switch on for one second only, in place of for the whole hand-over.
          default: false
          selector:
            boolean:
        travel_time:
          name: Time to open or close
          description: A box that takes longer is reported as faulty, and the drone keeps its parcel.
          default: 20
          selector:
            number:
              min: 1
              max: 25
              unit_of_measurement: s
        obstruction_sensor:
          name: Obstruction sensor (optional)
          description: On while something is in the lid's way. The box closes only while it is off.
          default: ""
          selector:
            entity:
              filter:
                - domain: binary_sensor
        line_time:
          name: Extra time for a late line
          description: >-
            If the drone never reports its line clear, a cover or switch raises an alert and stays
            open this much longer, so that it does not close on the line.
          default: 60
          selector:
            number:
              min: 0
              max: 600
              unit_of_measurement: s

# Runs keep their order, so that a close always follows its open. None waits for the drone, and
# none notifies: a failed notification would end the run.
mode: queued

triggers:
  - trigger: h2auth.open_box
    id: open
    target:
      device_id: !input door
  - trigger: h2auth.close_box
    id: close
    target:
      device_id: !input door

variables:
  box: !input box
  lid: !input lid_sensor
  obstruction: !input obstruction_sensor
  pulse: !input pulse
  line_time: !input line_time
  kind: "{{ 'pulse' if pulse and box.startswith('switch.') else box.split('.')[0] }}"
  # What the box is told, and the states that show it has obeyed. An empty list means any state.
  kinds:
    lock:
      open: { action: lock.unlock, done: [unlocked, open] }
      close: { action: lock.lock, done: [locked] }
    cover:
      open: { action: cover.open_cover, done: [open] }
      close: { action: cover.close_cover, done: [closed] }
    switch:
      open: { action: switch.turn_on, done: ["on"] }
      close: { action: switch.turn_off, done: ["off"] }
    pulse:
      open: { action: switch.turn_on, done: [] }
      close: { action: switch.turn_off, done: ["off"] }
    button:
      open: { action: button.press, done: [] }
      close: { action: "", done: [] }
  powered: "{{ kind in ['cover', 'switch'] }}"

actions:
  # "Run actions" skips an automation's triggers and conditions, but not this step.
  - alias: Only for the door's own triggers
    condition: trigger
    id: [open, close]
  - variables:
      move: "{{ kinds[kind][trigger.id] }}"
      lid_goal: "{{ 'on' if trigger.id == 'open' else 'off' }}"

  - alias: Before a close, wait until it is safe
    if:
      - condition: trigger
        id: close
    then:
      - variables:
          line_in_the_way: >-
            {{ powered and trigger.line_down_s is not none and trigger.line_down_s < line_time }}
      - alias: The box is there, nothing is in the way, and a lid that is to be locked is shut
        wait_template: >-
          {{ line_in_the_way or (
               not is_state(box, 'unavailable')
               and (not obstruction or is_state(obstruction, 'off'))
               and (kind != 'lock' or not lid or is_state(lid, 'off'))) }}
        timeout: &travel_time
          seconds: !input travel_time
      - if: "{{ line_in_the_way or not wait.completed }}"
        then:
          - &fault
            action: h2auth.report_box_fault
            data:
              visit_id: "{{ trigger.visit_id }}"
          - stop: Not safe to close yet. The door will ask again.

  - &move
    alias: Move the box
    if: "{{ move.action != '' }}"
    then:
      - action: "{{ move.action }}"
        target:
          entity_id: !input box
        continue_on_error: true

  - alias: End a latch's pulse
    if: "{{ kind == 'pulse' and trigger.id == 'open' }}"
    then:
      - delay: 1
      - action: switch.turn_off
        target:
          entity_id: !input box
        continue_on_error: true

  - alias: A box that did not open in time may still do so, and must then be closed again
    if: >-
      {{ trigger.id == 'close' and trigger.reason == 'box_did_not_open'
         and move.done != [] and is_state(box, move.done) }}
    then:
      - wait_template: "{{ not is_state(box, move.done) }}"
        timeout: *travel_time
      - *move

  - alias: Wait for the box and its lid to report it
    wait_template: >-
      {{ (is_state(box, move.done) if move.done else not is_state(box, 'unavailable'))
         and (not lid or is_state(lid, lid_goal)) }}
    timeout: *travel_time
  - alias: Tell the door
    if: "{{ wait.completed }}"
    then:
      - action: "h2auth.confirm_{{ 'open' if trigger.id == 'open' else 'closed' }}"
        data:
          visit_id: "{{ trigger.visit_id }}"
          sensed: >-
            {{ true if lid else kind in ['lock', 'cover'] and not state_attr(box, 'assumed_state') }}
    else:
      - *fault
