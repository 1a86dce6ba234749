"""The stores on servers: the catalog in Elasticsearch or OpenSearch, the vectors in Qdrant."""
