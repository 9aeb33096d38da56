"""Records, with the changes that editors accepted, written out as tables or as EpiDoc."""
