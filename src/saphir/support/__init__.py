"""What every layer needs: locations, diagnostics, remarks, timers and options."""
