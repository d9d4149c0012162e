name: small
