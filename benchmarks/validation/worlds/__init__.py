"""Every module here lists its worlds in `WORLDS`."""

import importlib
import pkgutil

WORLDS = {
    world.name: world
    for module in pkgutil.iter_modules(__path__, f"{__name__}.")
    for world in importlib.import_module(module.name).WORLDS
}
