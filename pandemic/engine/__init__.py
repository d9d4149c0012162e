"""The compiled rules. Every function here is a kernel over the records of `state` and `deal`."""
