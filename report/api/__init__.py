"""The objects that analyses import from `report`."""
