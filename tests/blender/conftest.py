"""Every test here starts in an empty scene, with the add-on registered."""

import bpy
import pytest

import smooth_and_segment


@pytest.fixture(scope="session")
def addon():
    smooth_and_segment.register()
    yield
    smooth_and_segment.unregister()


@pytest.fixture(autouse=True)
def empty_scene(addon):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
