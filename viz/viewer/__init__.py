"""The viewer: a viser scene, framed by a page that the server renders."""
