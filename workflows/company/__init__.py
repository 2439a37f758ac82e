"""A take's company: its faces and props, which go through whatever it goes through."""
