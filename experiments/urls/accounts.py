from django.contrib.auth.views import LogoutView
from django.urls import path

from experiments.views import accounts, status

urlpatterns = [
    path("healthz", accounts.health, name="health"),
    path("sign-in/", accounts.SignIn.as_view(), name="sign-in"),
    # Takes the place of the admin's own form, which is not throttled.
    path("admin/login/", accounts.SignIn.as_view(), name="admin-sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("first-account/<token>/", accounts.first_account, name="first-account"),
    path("status/", status.site_status, name="site-status"),
    path("account/", accounts.own_account, name="account"),
    path("account/tokens/<int:token_id>/revoke/", accounts.revoke_token, name="revoke-token"),
]
