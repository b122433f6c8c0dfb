"""The parts of code generation that all CPU targets share."""
