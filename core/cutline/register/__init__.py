"""The register: what was released, and the entity ids that last from one release to the next."""
