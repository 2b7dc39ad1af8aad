"""Keep the text index in OpenSearch, where replicas share it."""
