"""Django's admin manages accounts and nothing else."""

from django.contrib import admin

admin.site.site_header = admin.site.site_title = "Earpanel"
admin.site.index_title = "Accounts"
