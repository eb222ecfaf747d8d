"""Several systems' decodes become one."""
