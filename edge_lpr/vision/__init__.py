"""Array in, plates out. Nothing here touches a camera, a clock or the network."""
