"""Whether a row still holds beside other rows, and after what the user said later."""
