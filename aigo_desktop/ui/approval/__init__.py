"""The Tool Approval dialog."""
