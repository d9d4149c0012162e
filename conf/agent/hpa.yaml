name: hpa
