blueprint:
  name: "H2Auth: ask my phone"
  description: >-
    Asks you before each visit, with a time-sensitive notification. No answer means no. Your yes
    only lets the sound check begin, and holds for that one visit.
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
    phone:
      name: Phone
      description: A phone with the Home Assistant app.
      selector:
        device:
          filter:
            - integration: mobile_app
    camera:
      name: Camera (optional)
      description: Adds a snapshot to the question.
      default: ""
      selector:
        entity:
          filter:
            - domain: camera

# The answer names its visit, so no run has to wait for it, and a reload loses nothing.
mode: parallel

triggers:
  - trigger: h2auth.approaching
    id: ask
    target:
      device_id: !input door
    options:
      ask_first: true
  - trigger: h2auth.finished
    id: withdraw
    target:
      device_id: !input door
  - trigger: event
    id: answer
    event_type: mobile_app_notification_action

variables:
  door: !input door
  phone: !input phone
  camera: !input camera
  notify: "notify.{{ ('mobile_app_' ~ device_attr(phone, 'name')) | slugify }}"
  prefix: "H2AUTH_{{ door }}_"

conditions:
  - "{{ trigger.id != 'answer' or (trigger.event.data.get('action') | string).startswith(prefix) }}"

actions:
  - choose:
      - conditions:
          - condition: trigger
            id: ask
        sequence:
          - action: "{{ notify }}"
            data:
              title: "A drone is at {{ device_name(door) }}"
              message: "It brings: {{ trigger.name }}. Let it deliver?"
              data:
                tag: "h2auth_question_{{ trigger.visit_id }}"
                image: "{{ '/api/camera_proxy/' ~ camera if camera else '' }}"
                push:
                  interruption-level: time-sensitive
                priority: high
                ttl: 0
                actions:
                  - action: "{{ prefix }}approve_{{ trigger.visit_id }}"
                    title: Let it deliver
                    authenticationRequired: true
                  - action: "{{ prefix }}decline_{{ trigger.visit_id }}"
                    title: Send it away
                    destructive: true
      - conditions:
          - condition: trigger
            id: withdraw
        sequence:
          - action: "{{ notify }}"
            data:
              message: clear_notification
              data:
                tag: "h2auth_question_{{ trigger.visit_id }}"
      - conditions:
          - condition: trigger
            id: answer
        sequence:
          - variables:
              words: "{{ trigger.event.data.action.split('_') }}"
          - action: "h2auth.{{ 'approve' if words[2] == 'approve' else 'decline' }}"
            data:
              visit_id: "{{ words[-1] }}"
