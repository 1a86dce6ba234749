from .servers import certificate, elasticsearch_url, qdrant_url, servers, shared_servers, stand_in  # noqa: F401
