"""The default engine: a net finds plates, a second fixes their outline, a third reads them."""
