"""A tour of the product that needs no key and no network: the real server, a real client, and a site on loopback."""
