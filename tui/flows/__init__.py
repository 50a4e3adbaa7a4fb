"""What a key sets going: the dialogs and jobs between a wish and its preview."""
