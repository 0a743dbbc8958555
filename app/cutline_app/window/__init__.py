"""The main window: its sidebar, menus, welcome page and help."""
