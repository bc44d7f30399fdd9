"""Works out which mistake made the parser stop, and says what to write instead."""
