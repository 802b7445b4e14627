"""Settings for a local trial. Vetka's own come from the same VETKA_* variables that `vetka serve` reads."""

import os

SECRET_KEY = os.environ["VETKA_JWT_SECRET"] + ":django"
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
ROOT_URLCONF = "shop.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "shop.db"}}
INSTALLED_APPS = ["django.contrib.auth", "django.contrib.contenttypes", "django.contrib.sessions", "shop"]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]

LOGIN_REDIRECT_URL = "/"

SHOP_URL = os.environ["VETKA_SITES"]
VETKA_URL = os.environ["VETKA_PUBLIC_URL"]
