"""The tests' one timeout. It only guards against hanging, so it outlasts a cold compile on a busy machine."""

PATIENCE = 900
