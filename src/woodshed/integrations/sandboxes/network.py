"""Gives a room the network, for an installer that the user has agreed to run."""

from dataclasses import replace

from woodshed.core.machine import Machine
from woodshed.core.sandboxes import Mount, Room

_ROUTES = """HTTP_PROXY HTTPS_PROXY NO_PROXY PIP_INDEX_URL PIP_TRUSTED_HOST UV_DEFAULT_INDEX
    UV_INDEX_URL NPM_CONFIG_REGISTRY GOPROXY"""
_CERTIFICATES = "SSL_CERT_FILE REQUESTS_CA_BUNDLE PIP_CERT NODE_EXTRA_CA_CERTS CODEX_CA_CERTIFICATE"


def online(room: Room, machine: Machine) -> Room:
    """With the user's proxies and mirrors, and the certificates that those need."""
    given, (variables, mounts) = machine.environment, certificates(machine)
    routes = {name: given[name] for name in given if name.upper() in _ROUTES.split()}
    environment = routes | variables | dict(room.environment)
    return replace(room, network=True, mounts=[*room.mounts, *mounts], environment=environment)


def certificates(machine: Machine) -> tuple[dict[str, str], list[Mount]]:
    """Those that the user's variables add to the system's."""
    variables, mounts = {}, []
    for name in _CERTIFICATES.split():
        if (path := machine.cwd / machine.environment.get(name, "")).is_file():
            variables[name] = f"/opt/certificates/{name}.pem"
            mounts.append(Mount(path.resolve(), variables[name]))
    return variables, mounts
