# Our own assessment. Home Assistant grades no custom integration.
rules:
  # Bronze
  action-setup: done
  appropriate-polling:
    status: exempt
    comment: Nothing is polled. Drones call over MQTT, and the door tests itself only ahead of a delivery.
  brands: done
  common-modules:
    status: done
    comment: The base entity is in entity.py. With no data to fetch, runtime.py stands in for a coordinator.
  config-flow: done
  config-flow-test-coverage: done
  dependency-transparency:
    status: exempt
    comment: >-
      The library is in the same MIT-licensed repository and the same zip, which a public workflow
      builds. Its one further requirement, cbor2, is open source and on PyPI.
  docs-actions: done
  docs-conditions:
    status: exempt
    comment: There are no conditions.
  docs-high-level-description: done
  docs-installation-instructions: done
  docs-removal-instructions: done
  docs-triggers: done
  entity-event-setup: done
  entity-unique-id: done
  has-entity-name: done
  runtime-data: done
  test-before-configure: done
  test-before-setup:
    status: done
    comment: >-
      Set-up checks MQTT and the stored deliveries. It leaves the microphone alone, so that a restart
      wakes no battery doorbell and a dead camera cannot keep an open box from being closed.
  unique-config-entry: done

  # Silver
  action-exceptions: done
  config-entry-unloading: done
  docs-configuration-parameters: done
  docs-installation-parameters: done
  entity-unavailable:
    status: done
    comment: >-
      A dock's lid follows the dock. The other entities show state that lives in Home Assistant, and
      must work while a camera or broker is down. Two problem sensors show those.
  integration-owner:
    status: exempt
    comment: The release workflow names the owner of the repository that publishes the zip.
  log-when-unavailable: done
  parallel-updates: done
  reauthentication-flow: done
  test-coverage: done

  # Gold
  devices: done
  diagnostics: done
  discovery:
    status: done
    comment: Docks are discovered over MQTT. Any other door is the owner's choice of a microphone.
  discovery-update-info:
    status: exempt
    comment: A dock is reached by its id, and has no address. A camera's address is fetched anew for each visit.
  docs-data-update: done
  docs-examples: done
  docs-known-limitations: done
  docs-supported-devices: done
  docs-supported-functions: done
  docs-troubleshooting: done
  docs-use-cases: done
  dynamic-devices:
    status: exempt
    comment: An entry is exactly one device.
  entity-category: done
  entity-device-class: done
  entity-disabled-by-default: done
  entity-translations: done
  exception-translations: done
  icon-translations: done
  reconfiguration-flow: done
  repair-issues: done
  stale-devices:
    status: exempt
    comment: An entry is exactly one device, which goes with it.

  # Platinum
  async-dependency:
    status: done
    comment: The library is asyncio throughout. Only FFmpeg's reads and the signal work run in threads.
  inject-websession:
    status: done
    comment: The one HTTP request, for an ESPHome microphone's rate, uses Home Assistant's session.
  strict-typing: done
