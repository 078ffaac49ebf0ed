"""Train, dev and test, with nothing leaking between them."""
