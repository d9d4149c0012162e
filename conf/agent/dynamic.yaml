name: dynamic
