"""One module a platform. Each imports its SDK, so it is loaded only when it is configured."""
