"""The Audit log screen, and the dialogs that keep a project safe."""
