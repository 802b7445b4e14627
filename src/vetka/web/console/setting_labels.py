"""How the settings form groups and explains its keys: each has a label and a hint."""

from vetka.domain.errors import N_

GROUPS: dict[str, dict[str, tuple[str, str]]] = {
    N_("Comments"): {
        "public_submission_enabled": (
            N_("Accept new comments"),
            N_("The kill switch for a wave of spam. Reading and moderation go on."),
        ),
        "enabled": (N_("Show comments"), N_("Off hides every thread and deletes nothing.")),
        "premoderation_enabled": (N_("Approve before publishing"), ""),
        "guest_allowed": (N_("Let guests comment"), ""),
        "trust_after_approved": (
            N_("Trust a signed-in user after this many approvals"),
            N_("Their comments then skip the queue. 0 is never."),
        ),
        "auto_close_days": (
            N_("Close a thread after this many days"),
            N_("Counted from when it opened. 0 is never."),
        ),
        "max_depth": (N_("Deepest reply level"), ""),
        "max_body_length": (N_("Longest comment, in characters"), ""),
    },
    N_("Spam and limits"): {
        "spam_filter_enabled": (N_("Spam filter"), N_("Off leaves the honeypot and the rate limit.")),
        "spam_max_links": (N_("Links that a comment may have without being held"), ""),
        "rate_limit_per_minute": (N_("Comments a minute from one person"), ""),
        "report_rate_limit_per_minute": (N_("Reports a minute from one person"), ""),
        "vote_rate_limit_per_minute": (N_("Votes a minute from one person"), ""),
        "rejected_retention_days": (
            N_("Days to keep rejected comments"),
            N_("Then their text and author are erased."),
        ),
    },
    N_("For readers"): {
        "votes_enabled": (N_("Upvotes"), ""),
        "live_updates_enabled": (N_("Live updates"), ""),
        "site_feed_enabled": (
            N_("Latest comments and the site feed"),
            N_("They would reveal unlisted pages."),
        ),
        "default_locale": (N_("Default language"), ""),
        "privacy_policy_url": (N_("Link to your privacy policy"), ""),
    },
    N_("Operation"): {
        "owner_email": (N_("Owner's email address"), N_("Hears of comments on pages that name no owner.")),
        "shared_cache_seconds": (N_("Seconds that a CDN may cache a thread"), ""),
    },
}
