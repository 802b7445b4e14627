from tests.block.conftest import served  # noqa: F401
from tests.support.browser import browser, host, new_page, page  # noqa: F401
