"""Users' own estimators: importing, fingerprinting and packing them."""
