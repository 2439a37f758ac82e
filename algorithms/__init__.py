"""The mathematics. numpy only: nothing here imports Blender."""
