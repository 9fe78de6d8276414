"""Networks as other programs hold and save them, and our own file format."""

from continuum_validation.reading.sources import read_networks
from continuum_validation.reading.writing import network_format, write_network

__all__ = ["network_format", "read_networks", "write_network"]
