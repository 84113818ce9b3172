# To be folded into the local.mk files.
