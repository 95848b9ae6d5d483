"""Gives a room the network, for an installer that the user has agreed to run."""

from dataclasses import replace

from woodshed.core.machine import Machine
from woodshed.core.sandboxes import Mount, Room

_ROUTES = """HTTP_PROXY HTTPS_PROXY NO_PROXY PIP_INDEX_URL PIP_TRUSTED_HOST UV_DEFAULT_INDEX
    UV_INDEX_URL NPM_CONFIG_REGISTRY GOPROXY"""
_CERTIFICATES = "SSL_CERT_FILE REQUESTS_CA_BUNDLE PIP_CERT NODE_EXTRA_CA_CERTS"


def online(room: Room, machine: Machine) -> Room:
    """With the user's proxies and mirrors, and the certificates that those need."""
    given, mounts = machine.environment, list(room.mounts)
    environment = {name: given[name] for name in given if name.upper() in _ROUTES.split()}
    for name in _CERTIFICATES.split():
        if (path := machine.cwd / given.get(name, "")).is_file():
            environment[name] = f"/opt/certificates/{name}.pem"
            mounts.append(Mount(path.resolve(), environment[name]))
    environment |= room.environment
    return replace(room, network=True, mounts=mounts, environment=environment)
