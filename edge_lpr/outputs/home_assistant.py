"""The discovery documents from which Home Assistant makes a unit's device and entities."""

from importlib.metadata import version
from typing import Any, get_args

from edge_lpr.outputs.settings import EventName, MqttSettings


def discovery_documents(settings: MqttSettings, unit_id: str) -> dict[str, dict[str, Any] | None]:
    """By topic. None withdraws an entity that an earlier config may have announced."""
    base, node = f"{settings.prefix}/{unit_id}", f"edge-lpr-{unit_id}"
    entities: dict[tuple[str, str], dict[str, Any] | None] = {
        ("event", "plate"): {
            "name": "Plate",
            "icon": "mdi:car",
            "state_topic": f"{base}/event",
            "event_types": [*get_args(EventName), "late"],
        },
        ("sensor", "last_plate"): {
            "name": "Last plate",
            "icon": "mdi:card-text",
            "state_topic": f"{base}/last_plate",
            "value_template": "{{ value_json.text }}",
            "json_attributes_topic": f"{base}/last_plate",
        },
        ("image", "last_picture"): {
            "name": "Last picture",
            "image_topic": f"{base}/picture",
            "content_type": "image/jpeg",
        },
        ("binary_sensor", "health"): {
            "name": "Health",
            "device_class": "problem",
            "entity_category": "diagnostic",
            "state_topic": f"{base}/health",
            "value_template": "{{ 'OFF' if value_json.ok else 'ON' }}",
            "json_attributes_topic": f"{base}/health",
            # The counters are left out, or Home Assistant would record a new state each minute.
            "json_attributes_template": (
                "{{ {'problems': value_json.problems, 'notices': value_json.notices} | tojson }}"
            ),
        },
    }
    if not settings.pictures:
        entities["image", "last_picture"] = None
    shared = {
        "availability_topic": f"{base}/status",
        "qos": 1,
        "device": {
            "identifiers": [node],
            "name": unit_id,
            "model": "edge-lpr",
            "sw_version": version("edge-lpr"),
        },
    }
    return {
        f"{settings.discovery_prefix}/{component}/{node}/{name}/config": (
            entity and {**entity, **shared, "unique_id": f"{node}-{name}"}
        )
        for (component, name), entity in entities.items()
    }
