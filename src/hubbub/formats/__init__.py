"""The file formats that leave hubbub, a module for each."""
