blueprint:
  name: "H2Auth: unannounced drone"
  description: >-
    Tells you when the door hears a drone that has not called with a delivery's key. First turn on
    "Listen for drones" under the door's cogwheel, in "Hear and see drones". It never moves the box.
  domain: automation
  homeassistant:
    min_version: 2026.11.0
  input:
    door:
      name: Door
      description: The H2Auth door that listens for drones.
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
      description: Adds a snapshot on the phone.
      default: ""
      selector:
        entity:
          filter:
            - domain: camera
    pause:
      name: Pause between alerts
      description: A drone that comes and goes within this time is reported once.
      default: 10
      selector:
        number:
          min: 0
          max: 240
          unit_of_measurement: min
          mode: box
    also:
      name: Also do (optional)
      description: For example, turn on a light or start a recording.
      default: []
      selector:
        action:

mode: single
max_exceeded: silent

triggers:
  - trigger: h2auth.unannounced_drone
    target:
      device_id: !input door

variables:
  door: !input door
  phone: !input phone
  camera: !input camera
  title: "{{ device_name(door) }}: Unannounced drone"
  message: A drone can be heard, and it has not called with a delivery's key.

actions:
  - if: "{{ true if phone else false }}"
    then:
      - action: "notify.{{ ('mobile_app_' ~ device_attr(phone, 'name')) | slugify }}"
        data:
          title: "{{ title }}"
          message: "{{ message }}"
          data:
            tag: "h2auth_unannounced_{{ door }}"
            image: "{{ '/api/camera_proxy/' ~ camera if camera else '' }}"
            priority: high
            ttl: 0
    else:
      - action: persistent_notification.create
        data:
          notification_id: "h2auth_unannounced_{{ door }}"
          title: "{{ title }}"
          message: "{{ message }}"
  - sequence: !input also
  - delay:
      minutes: !input pause
