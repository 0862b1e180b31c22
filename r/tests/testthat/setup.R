# Tests neither read nor fill the user's own cache.
withr::local_envvar(MIXWRIGHT_CACHE = tempfile(), .local_envir = teardown_env())
