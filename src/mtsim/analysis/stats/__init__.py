"""Statistical methods. They know nothing of dominoes."""
