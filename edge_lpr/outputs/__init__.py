"""What the unit does about a plate: the gate, MQTT and webhooks. All are off until configured."""
