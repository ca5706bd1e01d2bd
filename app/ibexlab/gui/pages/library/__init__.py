"""The Library page, and the offer to resume a campaign."""
