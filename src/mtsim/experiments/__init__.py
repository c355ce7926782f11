"""Commands that play games to answer one question, and then analyse them."""
