blueprint:
  name: "H2Auth: notify me"
  description: >-
    Tells you when a parcel has arrived, a drone was refused, an attack is suspected, or something
    failed, with the reason and what to do. It never moves the box.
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
      name: Phone (optional)
      description: A phone with the Home Assistant app. Without one, you are told under Notifications.
      default: ""
      selector:
        device:
          filter:
            - integration: mobile_app
    camera:
      name: Camera (optional)
      description: Adds a snapshot. Without one, you get the door's own, or the picture of what it heard.
      default: ""
      selector:
        entity:
          filter:
            - domain: camera
    topics:
      name: Tell me about
      default: [delivery, refusal, attack, fault]
      selector:
        select:
          multiple: true
          mode: list
          options:
            - { value: delivery, label: Delivered parcels }
            - { value: refusal, label: Drones that were sent away or could not be verified }
            - { value: attack, label: Suspected attacks }
            - { value: fault, label: Faults of the box or the hand-over }

mode: parallel

triggers:
  - trigger: h2auth.finished
    id: finished
    target:
      device_id: !input door

variables:
  door: !input door
  phone: !input phone
  camera: !input camera
  topics: !input topics

actions:
  - alias: Only for the door's own trigger
    condition: trigger
    id: finished
  - variables:
      topic: >-
        {% if trigger.airframe == 'disagrees' and 'attack' in topics %} attack
        {% elif trigger.outcome == 'accepted' %} delivery
        {% elif trigger.result in ['did_not_match', 'possible_loudspeaker', 'possible_attack'] %} attack
        {% elif trigger.result in ['refused', 'could_not_hear', 'could_not_see'] %} refusal
        {% else %} fault
        {% endif %}
      title: "{{ device_name(door) }}: {{ trigger.title }}"
      message: "{{ trigger.name }}: {{ trigger.message }}"
      # The door's pictures show its last attempt, which belongs to this visit only after a verdict.
      pictures: >-
        {{ device_entities(door) | select('match', 'image[.]') | select('has_value') | list
           if topic in ['delivery', 'attack'] or trigger.reason == 'not_seen' else [] }}
      snapshots: >-
        {{ pictures | expand | selectattr('attributes.drone', 'defined')
           | map(attribute='entity_id') | list }}
      picture: "{{ (snapshots + pictures) | first | default('') }}"
      urgent: "{{ topic == 'attack' or trigger.result == 'box_did_not_close' }}"
  - condition: "{{ topic in topics }}"
  - if: "{{ true if phone else false }}"
    then:
      - action: "notify.{{ ('mobile_app_' ~ device_attr(phone, 'name')) | slugify }}"
        data:
          title: "{{ title }}"
          message: "{{ message }}"
          data:
            tag: "h2auth_result_{{ trigger.visit_id }}"
            image: >-
              {{ '/api/camera_proxy/' ~ camera if camera
                 else '/api/image_proxy/' ~ picture if picture else '' }}
            push:
              interruption-level: "{{ 'time-sensitive' if urgent else 'active' }}"
            priority: high
            ttl: 0
    else:
      - action: persistent_notification.create
        data:
          title: "{{ title }}"
          # Notifications render Markdown, and a name must stay text.
          message: >-
            {{ trigger.name | regex_replace('([!-/:-@[-`{-~])', '\\\\\\1') }}: {{ trigger.message }}
