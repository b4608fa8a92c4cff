"""Search, fetch, the browser and canvases on the hub."""
